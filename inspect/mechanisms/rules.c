#include "inspect/model/rule.h"

const struct rule mechanism_rules[] = {
    {"mechanism.weakening-switch", SEVERITY_LOW, "The sandbox can be told to enforce less",
     "The package offers options whose names suggest an audit, learning, permissive or weaker "
     "mode. This is inferred from the names alone. Read what each does, and make sure that "
     "neither your code nor its input can set it."},
    {0},
};
