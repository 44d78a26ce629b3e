#include <hsatest/error.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool ht_error_set(ht_error *error, ht_error_kind kind, const char *format, ...)
{
    if (!error)
        return false;
    /* Formatted aside, because an argument may be the old message. */
    ht_error fresh = {.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
    return false;
}

bool ht_error_hint(ht_error *error, const char *format, ...)
{
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->hint, sizeof error->hint, format, arguments);
    va_end(arguments);
    return false;
}

bool ht_error_prefix(ht_error *error, const char *format, ...)
{
    if (!error)
        return false;
    /* The context gets half of the room at most, so that a long path cannot push the cause out. */
    char context[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);

    ht_error joined;
    ht_error_set(&joined, error->kind, "%s: %s", context, error->message);
    memcpy(error->message, joined.message, sizeof error->message);
    return false;
}
