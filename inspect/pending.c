/* Entry points that are not written yet. Each real definition replaces its weak one. */
#include "inspect/cli/program.h"
#include "inspect/commands/commands.h"
#include "inspect/mechanisms/evidence.h"
#include "inspect/scan/analyses.h"
#include "inspect/tree/tree.h"
#include "inspect/waivers/waivers.h"
#include "reports/views/views.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define WEAK __attribute__((weak))
#define RULES(n) WEAK const struct rule n##_rules[] = {{0}};
RULES(archive) RULES(package) RULES(native) RULES(code) RULES(mechanism) RULES(verify) RULES(tree) RULES(diff) RULES(waiver) RULES(receipt)
#define STEPS(n) WEAK const struct analysis_steps n##_analysis = {0};
STEPS(files) STEPS(package) STEPS(natives) STEPS(api) STEPS(scripts) STEPS(mechanisms) STEPS(lists) STEPS(checks)
#define VIEW(n) WEAK const struct view n##_view = {0};
VIEW(diff) VIEW(card) VIEW(receipt) VIEW(receipt_diff) VIEW(package) VIEW(tree) VIEW(natives) VIEW(api) VIEW(scripts) VIEW(mechanisms) VIEW(checks)
#define COMMAND(n) WEAK enum status command_##n(const struct options *o) { return STATUS_UNFINISHED; }
COMMAND(diff) COMMAND(card) COMMAND(render) COMMAND(rules)
WEAK void evidence_import(struct visit *v, struct bytes n) {}
WEAK void evidence_binary_string(struct visit *v, struct bytes t, uint64_t o) {}
WEAK void evidence_script_string(struct visit *v, struct bytes t) {}
WEAK bool tree_is_lockfile(const struct source *s) { return false; }
WEAK json_t *tree_examine_lockfile(struct fetcher *f, const struct source *s, const struct options *o, struct error *e) { return NULL; }
WEAK void tree_add_dependencies(struct fetcher *f, json_t *r, const struct options *o) {}
WEAK json_t *waivers_load(const char *p, struct error *e) { error_set(e, "not written"); return NULL; }
WEAK void waivers_apply(const json_t *w, json_t *d) {}
WEAK struct fetcher *fetcher_new(const struct options *o) { return NULL; }
WEAK void fetcher_free(struct fetcher *f) {}
WEAK json_t *fetch_registry_document(struct fetcher *f, const struct source *s, const char *p, struct error *e) { error_set(e, "not written"); return NULL; }
WEAK void source_close(struct source *s) { free(s->label); free(s->name); close(s->fd); }
WEAK enum fetched fetch_target(struct fetcher *f, const char *t, struct source *s, struct error *e)
{
    struct stat st;
    *s = (struct source){.label = strdup(t), .name = strdup(basename(t)), .fd = open(t, O_RDONLY)};
    if (fstat(s->fd, &st) != 0) { error_set(e, "cannot open"); return FETCHED_FAILED; }
    s->directory = S_ISDIR(st.st_mode);
    return FETCHED_OK;
}
COMMAND(verify) COMMAND(show)
