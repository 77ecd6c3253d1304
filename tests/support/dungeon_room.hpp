#pragma once

#include "support/no_leaks.hpp"
#include "support/random_dungeon.hpp"
#include "support/results.hpp"

#include <keel/patch.hpp>

#include <string>

namespace dungeon {

/// A room with a lamp, a chest and a hero.
class room : public support::no_leaks {
public:
    keel::ref<Entity> root = keel::make<Entity>();
    keel::ref<Lamp> lamp = root->add<Lamp>("lamp");
    keel::ref<Chest> chest = root->add<Chest>("chest");
    keel::ref<Hero> hero = root->add<Hero>("hero");

    room() {
        for (Entity* const each : all_of(*root)) {
            keel::set_persistent_id(*each, each == root.get() ? "room" : each->name);
        }
    }

    [[nodiscard]] keel::snapshot snapshot() const {
        return support::value_of(keel::take_snapshot(types(), root));
    }

    /// The patch of what `edit` does. The room is left as it was.
    template <class Edit>
    keel::patch patch_of(Edit edit) {
        const keel::snapshot before = snapshot();
        edit();
        keel::patch change = support::value_of(keel::diff(before, root));
        support::require_success(keel::restore(before, root));
        for (Entity* const each : all_of(*root)) {
            each->changes.clear();
        }
        return change;
    }
};

/// The names of its children, with spaces between them.
inline std::string names_in(const Entity& parent) {
    std::string names;
    for (const keel::ref<Entity>& each : parent.children) {
        names += (names.empty() ? "" : " ") + (each ? each->name : "null");
    }
    return names;
}

} // namespace dungeon
