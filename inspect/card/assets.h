/* The shipped adapters, as JSON text. */
#pragma once

#include "formats/base/bytes.h"

struct bytes card_asset_mxc(void);
struct bytes card_asset_mxc_node(void);
struct bytes card_asset_srt(void);
struct bytes card_asset_bubblewrap(void);
