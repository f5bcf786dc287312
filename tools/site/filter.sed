# Prepares a header for Doxygen. Line numbers stay as they are.

# A deduction guide would be listed as a function, so its lines are emptied.
/^template/ {
  N
  /\n[A-Z][A-Za-z]*\(/ {
    :guide
    /;$/! { N; b guide }
    s|[^\n]||g
  }
}

# Outside backticks, what looks like an HTML tag is a header's name or a template's argument.
/`/! s|(///.*)<([A-Za-z][^ >]*)>|\1\\<\2\\>|

s|\[\[nodiscard\]\] ||

# Sphinx parses neither decltype before :: nor a designated initialiser.
s|= typename decltype\(.*\)::value_type;|= unspecified;|
s|= \{\.clip = false\}|= defaults_without_clip|
