// What lwIP asks of its port.
#include "self_test.h"

#define LWIP_NO_CTYPE_H 1
#define LWIP_PLATFORM_DIAG(arguments)
#define LWIP_PLATFORM_ASSERT(message) fail(message)
