/* Each NAME_fuzz.c defines libFuzzer's entry point, and NAME_seeds.py yields its first inputs. */
#pragma once

#include "formats/base/bytes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
