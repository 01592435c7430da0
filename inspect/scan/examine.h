/* A scan as the commands see it: fetched, prepared, and run in a confined worker. */
#pragma once

#include "inspect/fetch/fetch.h"
#include "inspect/scan/scan.h"

/* Every analysis, and the three digests that a report shows. */
struct request examine_request(const struct options *options);

/*
 * The report on a target or an open source. A failed download, a crash or a limit gives an
 * incomplete report that says so. NULL only for a usage error, such as an unreadable --checksums.
 */
json_t *examine_target(struct fetcher *fetcher, const char *target, const struct request *request,
                       struct error *error);
json_t *examine_source(struct fetcher *fetcher, const struct source *source,
                       const struct request *request, struct error *error);
/* examine_source in two halves, to have several at work. `source` must outlive them. */
struct examination *examine_start(struct fetcher *fetcher, const struct source *source,
                                  const struct request *request, struct error *error);
json_t *examine_finish(struct examination *examination);
/* The report on a target that fetch_target could not open. */
json_t *examine_failure(const struct source *source, enum fetched fetched,
                        const struct error *cause);
