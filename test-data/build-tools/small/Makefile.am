noinst_LTLIBRARIES = libseries.la
libseries_la_SOURCES = series.c

bin_PROGRAMS = program
program_SOURCES = main.c
program_LDADD = libseries.la
