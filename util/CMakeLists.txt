# Errors need only libc, so the wrapper and the emulator can take them without the rest.
add_library(ht_error OBJECT error.c)
