#include "tests/self/differential/kernels.h"

#include "tests/self/differential/expressions.h"

enum { MAX_HELPERS = 2, MAX_NESTING = 3 };

static const type uint_type = {TYPE_uint, 1};

typedef struct function {
    writer out;
    unsigned seed;
    unsigned helpers;   /* how many it may call; helper N takes and returns palette[N] */
    unsigned length;    /* of the private array `a`, or 0; it holds palette[0], as does the local `shared` */
    unsigned *rows;     /* the output rows in use, for each element type; NULL in a helper */
    const type *result; /* NULL in a kernel */
    int budget;         /* statements that are left */
} function;

typedef struct place {
    unsigned nesting;
    bool in_loop;
    bool converged; /* the whole group comes here together, so it may meet a barrier */
} place;

static unsigned roll_for(function *f, unsigned sides)
{
    return roll(f->out.dice, sides);
}

/* One line, after printf and then expand(). */
G_GNUC_PRINTF(4, 5) static void line(function *f, place at, type t, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *pattern = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(f->out.text, "%*s", 4 * (at.nesting + 1), "");
    expand(&f->out, pattern, t, g_str_has_suffix(pattern, " = $e;") ? 2 + (roll_for(f, 4) == 0) : 1);
    g_string_append_c(f->out.text, '\n');
}

static void store(function *f, place at, unsigned variable)
{
    type t = f->out.variables[variable];
    if (!f->rows || f->rows[t.element] + t.width > ROWS)
        return;
    unsigned row = f->rows[t.element];
    f->rows[t.element] += t.width;
    if (t.width == 1)
        line(f, at, t, "out->$Es[%u * ITEMS + item] = v%u;", row, variable);
    else
        line(f, at, t, "vstore%u(v%u, item, out->$Es + %u * ITEMS);", t.width, variable, row);
}

/* Later statements may hide a wrong value, so most are stored at once, while half of the rows are free. */
static void observe(function *f, place at, unsigned variable)
{
    if (f->rows && f->rows[f->out.variables[variable].element] < ROWS / 2)
        store(f, at, variable);
}

static void assignment(function *f, place at)
{
    unsigned v = roll_for(f, f->out.variable_count);
    type t = f->out.variables[v];
    if (t.width > 1 && chance(f->out.dice, 20))
        line(f, at, (type){t.element, 1}, "v%u.s%u = $e;", v, roll_for(f, t.width));
    else if (!at.in_loop || chance(f->out.dice, 40))
        line(f, at, t, "v%u = $e;", v);
    else if (is_float(t.element))
        line(f, at, t, "v%u += $e;", v);
    else
        line(f, at, t, "v%u = $R($W(v%u) + $W($e));", v, v);
    observe(f, at, v);
}

static void block(function *f, place at);

static void branch(function *f, place at)
{
    place inside = {at.nesting + 1, at.in_loop, false};
    line(f, at, uint_type, "if ($c) {");
    block(f, inside);
    if (chance(f->out.dice, 50)) {
        line(f, at, uint_type, "} else {");
        block(f, inside);
    }
    line(f, at, uint_type, "}");
}

static void selection(function *f, place at)
{
    place inside = {at.nesting + 1, at.in_loop, false};
    line(f, at, uint_type, "switch ((uint)$i %% 5) {");
    for (unsigned label = 0; label < 4; label += 1 + roll_for(f, 2)) {
        line(f, at, uint_type, "case %u: {", label);
        block(f, inside);
        line(f, at, uint_type, chance(f->out.dice, 70) ? "} break;" : "}");
    }
    line(f, at, uint_type, "}");
}

static void loop(function *f, place at)
{
    bool uniform = chance(f->out.dice, 35);
    unsigned n = at.nesting;
    line(f, at, uint_type, "for (uint i%u = 0, n%u = %s %% 5; i%u < n%u; i%u++) {", n, n,
         uniform ? "in->uints[group + 1$d$d]" : "(uint)$i", n, n, n);
    /* Either barriers or jumps, which would take some work-items past them. */
    bool converged = at.converged && uniform;
    block(f, (place){n + 1, !converged, converged});
    line(f, at, uint_type, "}");
}

static void jump(function *f, place at)
{
    if (f->result && chance(f->out.dice, 40))
        line(f, at, *f->result, "if ($c) return $e;");
    else if (at.in_loop)
        line(f, at, uint_type, chance(f->out.dice, 50) ? "if ($c) break;" : "if ($c) continue;");
    else
        assignment(f, at);
}

static void array_access(function *f, place at)
{
    line(f, at, f->out.palette[0], "a[(uint)$x %% %u] = $e;", f->length);
    line(f, at, f->out.palette[0], "v0 = a[(uint)$x %% %u];", f->length);
    observe(f, at, 0);
}

/* The pointer is generic, so the helper needs flat instructions. */
static void call(function *f, place at)
{
    unsigned helper = roll_for(f, f->helpers);
    const char *pointer = f->result                              ? "p"
                          : f->length && chance(f->out.dice, 60) ? "a + 1"
                          : chance(f->out.dice, 50)              ? "shared + item % GROUP_SIZE"
                                                                 : "&v0";
    line(f, at, f->out.palette[helper], "v%u = f%u_%u(in, item, group, %s, $e);", helper, f->seed, helper,
         pointer);
    observe(f, at, helper);
}

static void exchange(function *f, place at)
{
    line(f, at, f->out.palette[0], "shared[item %% GROUP_SIZE] = $e;");
    line(f, at, f->out.palette[0], "SYNC; v0 = PEEK($T, shared, item + $x); SYNC;");
    observe(f, at, 0);
}

/* Within one operation the order of the work-items does not matter, so long as none sees the old value. */
static void atomics(function *f, place at)
{
    static const char *const operations[] = {"add", "sub", "min", "max", "and", "or", "xor"};
    const char *operation = operations[roll_for(f, G_N_ELEMENTS(operations))];
    type t = {chance(f->out.dice, 50) ? TYPE_int : TYPE_uint, 1};
    line(f, at, t, "if ($c) atomic_%s((local $T *)counters + $x %% GROUP_SIZE, $e);", operation);
    unsigned v = roll_for(f, f->out.variable_count);
    line(f, at, f->out.variables[v], "SYNC; v%u = ($T)(($E)PEEK(uint, counters, item)); SYNC;", v);
    observe(f, at, v);
}

static void statement(function *f, place at)
{
    f->budget--;
    unsigned kind = roll_for(f, 24);
    bool may_nest = at.nesting < MAX_NESTING && f->budget > 0;
    if (kind < 3 && may_nest)
        branch(f, at);
    else if (kind >= 3 && kind < 6 && may_nest)
        loop(f, at);
    else if (kind == 6 && may_nest)
        selection(f, at);
    else if (kind >= 7 && kind < 10)
        jump(f, at);
    else if (kind >= 10 && kind < 13 && f->length)
        array_access(f, at);
    else if (kind >= 13 && kind < 17 && f->helpers)
        call(f, at);
    else if (kind >= 17 && kind < 19 && at.converged)
        exchange(f, at);
    else if (kind == 19 && at.converged)
        atomics(f, at);
    else
        assignment(f, at);
}

static void block(function *f, place at)
{
    unsigned count = at.nesting ? 1 + roll_for(f, 3) : G_MAXUINT;
    do
        statement(f, at);
    while (--count && f->budget > 0);
}

/* Variable N of the first three has the type palette[N]. */
static void declare_variables(function *f, unsigned count)
{
    for (unsigned v = 0; v < count; v++) {
        type t = f->out.palette[v % PALETTE_SIZE];
        g_string_append_printf(f->out.text, "    %s v%u = ", type_name(t), v);
        write_input(&f->out, t);
        g_string_append(f->out.text, ";\n");
        f->out.variables[f->out.variable_count++] = t;
    }
}

static void write_helper(writer out, unsigned seed, unsigned number)
{
    function f = {out, seed, .helpers = number, .result = &out.palette[number], .budget = 2};
    const char *name = type_name(*f.result);
    g_string_append_printf(out.text, "\n%s %s f%u_%u(HELPER_PARAMETERS, %s *p, %s x)\n{\n",
                           chance(out.dice, 80) ? "__attribute__((noinline)) static" : "static", name, seed,
                           number, type_name(out.palette[0]), name);
    declare_variables(&f, PALETTE_SIZE);
    line(&f, (place){0}, uint_type, "v0 = *p; v%u = x;", number);
    block(&f, (place){0});
    line(&f, (place){0}, out.palette[0], "*p = $e;");
    g_string_append_printf(out.text, "    return v%u;\n}\n", number);
}

static void write_memory(function *f)
{
    place top = {0};
    type t = f->out.palette[0];
    line(f, top, t, "local $T shared[GROUP_SIZE]; shared[item %% GROUP_SIZE] = v0;");
    line(f, top, t, "local uint counters[GROUP_SIZE]; counters[item %% GROUP_SIZE] = item; SYNC;");
    if (f->length)
        line(f, top, t, "$T a[%u]; for (uint i = 0; i < %u; i++) { a[i] = ($T)(in->$Es[item + i]); }",
             f->length, f->length);
}

static void write_kernel(GString *text, unsigned seed)
{
    static const unsigned uniform_percents[] = {0, 10, 10, 50, 90, 100},
                          lengths[] = {0, 0, 0, 3, 4, 8, 16, 37};
    dice source = {seed, 0};
    source.seed = roll_bits(&source);
    type palette[PALETTE_SIZE];
    for (unsigned i = 0; i < PALETTE_SIZE; i++)
        palette[i] = roll_type(&source);
    writer out = {text, &source, palette,
                  .uniform_percent = uniform_percents[roll(&source, G_N_ELEMENTS(uniform_percents))]};

    unsigned rows[SCALAR_COUNT] = {0};
    function f = {out, seed, .rows = rows, .budget = 6};
    f.length = lengths[roll(&source, G_N_ELEMENTS(lengths))];
    /* Clang 15 keeps up to eight bytes in registers, and then writes two of them for one. */
    if (f.length && f.length <= 8 && scalar_size(palette[0].element) == 1)
        f.length += 8;
    f.helpers = chance(&source, 30) ? 1 + roll(&source, MAX_HELPERS) : 0;
    for (unsigned i = 0; i < f.helpers; i++)
        write_helper(out, seed, i);

    g_string_append_printf(
        text, "\nkernel void k%u(global const buffer *restrict in, global buffer *out)\n{\n", seed);
    g_string_append(text, "    uint item = get_global_id(0), group = get_group_id(0);\n");
    declare_variables(&f, PALETTE_SIZE + roll(&source, 2));
    write_memory(&f);
    place top = {.converged = true};
    if (f.helpers)
        call(&f, top);
    block(&f, top);
    for (unsigned v = 0; v < f.out.variable_count; v++)
        store(&f, top, v);
    g_string_append(text, "}\n");
}

char *generate_source(unsigned first_seed, unsigned count)
{
    /* Both compilers may move a load that is not volatile past the next barrier. */
    GString *text =
        g_string_new("#include \"layout.h\"\n"
                     "#define PEEK(T, array, index) ((volatile local T *)array)[(index) % GROUP_SIZE]\n"
                     "#define SYNC barrier(CLK_LOCAL_MEM_FENCE)\n"
                     "#define HELPER_PARAMETERS global const buffer *in, uint item, uint group\n");
    for (unsigned i = 0; i < count; i++)
        write_kernel(text, first_seed + i);
    return g_string_free(text, FALSE);
}
