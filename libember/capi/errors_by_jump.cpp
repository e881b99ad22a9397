#include "capi/state.h"

const bool ember::errors_are_exceptions = false;
