#pragma once

#include "support/dungeon.hpp"

#include <keel/codec/byte_buffer.hpp>

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace dungeon {

/// The bytes that a graph saves, with its ids.
std::string bytes_of(const keel::ref<Entity>& root);

/// Two graphs are in the same state if these are equal. It leaves out what may differ between them:
/// the order in which a file lists the objects, and the mark that a wire was once removed.
std::string state_of(const keel::ref<Entity>& root);

/// Another graph in the same state, with the same ids.
keel::ref<Entity> copy_of(const keel::ref<Entity>& root);

/// The objects that `root` owns, and itself, each once.
std::vector<Entity*> all_of(Entity& root);

/// Makes seeded random edits of every kind. Objects get shared, but never own themselves.
class random_editor {
public:
    explicit random_editor(std::uint32_t seed) : random_(seed) {}

    /// A new graph, after this many edits.
    keel::ref<Entity> make_graph(int edits);

    /// Makes one edit, and gives the objects whose fields or wires it changed.
    std::vector<keel::ref<Entity>> edit(Entity& root);

    /// A number below `count`.
    std::size_t below(std::size_t count) { return random_() % count; }

private:
    int number() { return static_cast<int>(below(6)); }
    std::string word() {
        std::string made(below(3) * 9, 'a');
        return made + static_cast<char>('a' + below(4));
    }
    Vec3 place() { return {static_cast<float>(below(3)), 0.5F * static_cast<float>(below(3)), 0}; }
    keel::ref<Entity> make_entity();
    void edit_lamp(Lamp& lamp, Entity& other);
    void edit_chest(Chest& chest, const keel::ref<Entity>& ownable);

    template <class List, class Element>
    void edit_list(List& list, const Element& element);

    std::mt19937 random_;
};

} // namespace dungeon
