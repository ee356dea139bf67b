#include "good.h"
.data
.long SCALE
