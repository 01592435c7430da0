#include "inspect/trial/linux/assets.h"

#include "formats/base/embed.h"

EMBED(probe_image, PROBE_FILE)
