#include "inspect/card/assets.h"

#include "formats/base/embed.h"

EMBED(card_asset_mxc, "samples/adapters/mxc.json")
EMBED(card_asset_mxc_node, "samples/adapters/mxc-node.json")
EMBED(card_asset_srt, "samples/adapters/srt.json")
EMBED(card_asset_bubblewrap, "samples/adapters/bubblewrap.json")
