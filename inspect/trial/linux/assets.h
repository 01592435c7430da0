#pragma once

#include "formats/base/bytes.h"

/* The probe's executable. */
struct bytes probe_image(void);
