"""Where `regroup` was released. Each room now calls it for itself."""

from bot.conversation._choosing.regrouping import regroup as regroup
