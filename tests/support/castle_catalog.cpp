#include "support/castle.hpp"

const keel::catalog& support::castle::types() {
    static const keel::catalog all{keel::registry<Thing, Door, Gate, Lever>{}};
    return all;
}
