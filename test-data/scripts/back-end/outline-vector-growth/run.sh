# A printer of flags does not grow. clang's vectorizer turns its tests into an <N x i1>, which is
# costly to pass, as is an extractelement whose index is not a constant.
does_not_grow text_and_data -Oz -fno-asynchronous-unwind-tables flags.c
