#include "owners.hpp"

long count_owners(const keel::ref<Crate>& crate) {
    return crate.use_count();
}

keel::ref<Crate> make_crate() {
    return keel::make<Crate>();
}
