"""`circle doctor`: checks that change nothing and download nothing, and name the fix for what they find."""
