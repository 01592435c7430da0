#include "inspect/model/rule.h"

const struct rule waiver_rules[] = {
    {"waiver.expired", SEVERITY_LOW, "A waiver has expired",
     "A waiver would have accepted a finding, but its last day has passed, so the finding counts "
     "again. Review the finding, then give the waiver a later date or remove it.",
     .unwaivable = true},
    {"waiver.unused", SEVERITY_INFO, "A waiver for this package accepts nothing",
     "A waiver names this package or its digest, but no finding matches it. Either its path is "
     "wrong, or the finding is gone and the waiver can be removed.",
     .unwaivable = true},
    {0},
};
