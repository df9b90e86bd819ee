"""How well a followed question's digest tells what members said."""
