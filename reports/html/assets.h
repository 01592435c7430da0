/* The page's style and scripts, as they stand in this folder. */
#pragma once

#include "formats/base/bytes.h"

struct bytes html_style(void);
struct bytes html_search_script(void);
struct bytes html_builder_script(void);
