#include "inspect/scan/analyses.h"

const struct analysis_steps *analysis_steps(enum analysis analysis)
{
    static const struct analysis_steps *const table[ANALYSIS_COUNT] = {
        [ANALYSIS_FILES] = &files_analysis,     [ANALYSIS_PACKAGE] = &package_analysis,
        [ANALYSIS_NATIVES] = &natives_analysis, [ANALYSIS_API] = &api_analysis,
        [ANALYSIS_SCRIPTS] = &scripts_analysis, [ANALYSIS_MECHANISMS] = &mechanisms_analysis,
        [ANALYSIS_LISTS] = &lists_analysis,     [ANALYSIS_CHECKS] = &checks_analysis,
    };
    return table[analysis];
}
