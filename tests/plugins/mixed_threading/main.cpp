#include "owners.hpp"

int main() {
    return count_owners(keel::make<Crate>()) == 1 ? 0 : 1;
}
