#pragma once

enum { SERIES_COUNT = 8 };

// Each takes a seed and a number of steps.
extern unsigned (*const series[SERIES_COUNT])(unsigned, unsigned);

const char *title(void);
