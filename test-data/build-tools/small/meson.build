project('program', 'c')

series = static_library('series', 'series.c')
executable('program', 'main.c', link_with: series)
