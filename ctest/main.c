#include <hsatest/case.h>

int main(int argc, char **argv)
{
    return ht_main(argc, argv);
}
