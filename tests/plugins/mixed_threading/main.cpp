#include "owners.hpp"

int main() {
    return count_owners(make_crate()) == 1 ? 0 : 1;
}
