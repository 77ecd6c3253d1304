// error: keel: this container may order objects by fields
#include <keel/catalog.hpp>

#include <set>

class Key : public keel::object<Key> {};

struct ByName {
    bool operator()(const keel::ref<Key>& left, const keel::ref<Key>& right) const;
};

struct DoorData {
    std::set<keel::ref<Key>, ByName> keys;
};

class Door : public keel::object<Door, DoorData> {};

const keel::catalog types{keel::registry<Door>{}};
