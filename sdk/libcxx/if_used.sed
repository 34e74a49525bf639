# For libc++'s iostream.cpp and locale.cpp; if_used.h says why.
s/^  \(\(init_stream(std[a-z]*, \|std::unitbuf(\)\?\(w\?c\(in\|out\|err\|log\)\)[,.].*\);$/  IF_USED(\3, \1);/
# Making this facet is what checks the name of a locale.
/ctype_byname<char>/b
s/^\( *\)install(\(\(&make<\|new \).*\));$/\1INSTALL_IF_USED(\2);/
s/^\( *\)install_from<\(.*\)>(\([a-z]*\));$/\1INSTALL_FROM_IF_USED(\3, \2);/
