/* For code that may not use GLib. */
#ifndef UTIL_COUNT_H
#define UTIL_COUNT_H

#define HT_COUNT(array) (sizeof(array) / sizeof *(array))

#endif
