// What the plain and the fused Sobel kernels share. GRAD_X and GRAD_Y choose the gradients at build time.
#if !defined(GRAD_X) && !defined(GRAD_Y)
#error "define GRAD_X, GRAD_Y or both"
#endif

#define RADIUS 3

enum border { BORDER_REPLICATE, BORDER_CONSTANT, BORDER_UNDEFINED };

// The two sets of taps, applied to seven values in a private array.
#define DERIVE(v) (((v)[6] - (v)[0]) + 4 * ((v)[5] - (v)[1]) + 5 * ((v)[4] - (v)[2]))
#define SMOOTH(v) (((v)[0] + (v)[6]) + 6 * ((v)[1] + (v)[5]) + 15 * ((v)[2] + (v)[4]) + 20 * (v)[3])
