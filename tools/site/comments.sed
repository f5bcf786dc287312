# Prepares a header for Doxygen. Line numbers stay as they are.

# Outside backticks, what looks like an HTML tag is a header's name or a template's argument.
/`/! s|(///.*)<([A-Za-z][^ >]*)>|\1\\<\2\\>|

s|\[\[nodiscard\]\] ||
