#pragma once

#include <keel/object.hpp>

class Crate : public keel::object<Crate> {};

long count_owners(const keel::ref<Crate>& crate);
keel::ref<Crate> make_crate();
