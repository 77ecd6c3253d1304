#include "props.hpp"

#include <keel/catalog.hpp>

const keel::catalog& prop_catalog() {
    static const keel::catalog types{prop_types{}};
    return types;
}
