#include "reports/html/assets.h"

#include "formats/base/embed.h"

EMBED(html_style, "reports/html/page.css")
EMBED(html_search_script, "reports/html/search.js")
EMBED(html_builder_script, "reports/html/builder.js")
