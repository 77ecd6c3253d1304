// Properties of merges of seeded random edits.

#include "level.hpp"

#include <cstdint>
#include <random>

namespace merge_tests {
namespace {

/// Makes the same edits whenever it has the same seed, and sees the same part of a level.
class random_editor {
public:
    random_editor(std::uint32_t seed, std::string prefix)
        : random_(seed), prefix_(std::move(prefix)) {}

    /// Changes the objects below `top`, which itself stays where it is.
    void edit_tree(const level& own, std::string_view top, int count) {
        for (; count != 0; --count) {
            const std::vector<keel::ref<Node>> all = below(own.get(top));
            const keel::ref<Node>& one = all[pick(all.size())];
            const keel::ref<Node>& other = all[pick(all.size())];
            const std::string id{keel::persistent_id(*one)};
            const std::size_t kind = pick(10);
            if (kind < 3) {
                own.add(id, prefix_ + std::to_string(++added_));
            } else if (kind == 3 && id != top) {
                own.take(id);
            } else if (kind == 4 && id != top && std::ranges::count(below(one), other) == 0) {
                own.move(id, keel::persistent_id(*other));
            } else if (kind == 5 && !one->children.empty()) {
                std::swap(one->children[pick(one->children.size())], one->children.back());
            } else if (kind == 6) {
                one->target = other;
            } else if (kind == 7) {
                own.wire(id, keel::persistent_id(*other), number(), 0);
            } else {
                edit_value(*one, pick(value_count));
            }
        }
    }

    /// Changes one of the values of every object: the even-numbered values, or the odd ones.
    void edit_values(const level& own, std::size_t parity) {
        for (const keel::ref<Node>& each : below(own.root)) {
            edit_value(*each, (2 * pick(value_count / 2)) + parity);
        }
    }

private:
    static constexpr std::size_t value_count = 10;

    static std::vector<keel::ref<Node>> below(const keel::ref<Node>& top) {
        std::vector<keel::ref<Node>> all{top};
        for (std::size_t index = 0; index < all.size(); ++index) {
            const keel::ref<Node> owner = all[index];
            all.insert(all.end(), owner->children.begin(), owner->children.end());
        }
        return all;
    }

    std::size_t pick(std::size_t count) { return random_() % count; }
    int number() { return static_cast<int>(pick(1000)); }

    /// Each even and odd pair edits different places in one field.
    void edit_value(Node& own, std::size_t which) {
        const int value = number();
        const bool is_odd = which % 2 != 0;
        const std::string name = (is_odd ? "odd" : "even") + std::to_string(value % 3);
        if (which < 2) {
            (is_odd ? own.position.x : own.position.y) = static_cast<float>(value);
        } else if (which < 4) {
            own.stock[name] = value;
        } else if (which < 6) {
            own.tags.insert(name);
        } else if (which < 8 && own.tiles.size() > 1) {
            own.tiles[is_odd ? 0 : own.tiles.size() - 1] = 1000 + (2 * value) + (is_odd ? 1 : 0);
        } else if (is_odd) {
            own.health = value;
        } else {
            own.heights = {static_cast<float>(value)};
        }
    }

    std::mt19937 random_;
    std::string prefix_;
    int added_ = 0;
};

std::string random_level(std::uint32_t seed) {
    const std::string text = house([&](const level& own) {
        own["door"].tiles = own["hall"].tiles = own["root"].tiles = {3, 0, 0, 2};
        random_editor editor{seed, "old"};
        editor.edit_tree(own, "hall", 15);
        editor.edit_tree(own, "cellar", 15);
    });
    return level::of(text).file(seed % 2 == 0);
}

} // namespace

TEST_CASE("a merge of edits to different places equals applying both") {
    for (std::uint32_t seed = 0; seed < 30; ++seed) {
        CAPTURE(seed);
        const std::string base = random_level(seed);
        const auto in_tree = [seed](const char* top) -> edit {
            return [=](const level& own) { random_editor{seed + 100, top}.edit_tree(own, top, 8); };
        };
        const auto in_values = [seed](std::size_t parity) -> edit {
            return
                [=](const level& own) { random_editor{seed + 200, ""}.edit_values(own, parity); };
        };
        for (const auto& [ours, theirs] : {std::pair{in_tree("hall"), in_tree("cellar")},
                                           std::pair{in_values(0), in_values(1)}}) {
            const std::string merged = clean_merge(base, edited(base, ours), edited(base, theirs));
            const std::string both = edited(edited(base, ours), theirs);
            CHECK(diff(merged, both) == no_changes);
            CHECK(level::of(merged).file() == level::of(both).file());
        }
    }
}

TEST_CASE("any edits merge to files that load, whichever side is ours, and lose no new object") {
    int clean_count = 0;
    for (std::uint32_t seed = 0; seed < 80; ++seed) {
        CAPTURE(seed);
        const std::string base = random_level(seed % 20);
        const auto branch = [&](std::uint32_t offset, const char* prefix) {
            return edited(base, [&](const level& own) {
                random_editor{seed + offset, prefix}.edit_tree(own, "root",
                                                               2 + static_cast<int>(seed % 12));
            });
        };
        const std::string ours = branch(1000, "our");
        const std::string theirs = branch(5000, "their");
        CHECK(clean_merge(base, base, theirs) == theirs);
        const merged_file merged = value_of(try_merge(base, ours, theirs, favour::ours));
        const merged_file swapped = value_of(try_merge(base, theirs, ours, favour::theirs));
        CHECK(diff(merged.bytes, swapped.bytes) == no_changes);
        CHECK(merged.clashes.empty() == swapped.clashes.empty());
        if (merged.clashes.empty()) {
            ++clean_count;
            CHECK(diff(merged.bytes, clean_merge(base, theirs, ours)) == no_changes);
        }
        // The winner keeps what it has added, and the result is still a tree.
        const level result = level::of(merged.bytes);
        const level own = level::of(ours);
        for (int number = 1; number < 14; ++number) {
            const std::string id = "our" + std::to_string(number);
            CHECK(result.has(id) == own.has(id));
        }
        for (std::vector<Node*> pending{result.root.get()}; !pending.empty();) {
            const Node* const owner = pending.back();
            pending.pop_back();
            for (const keel::ref<Node>& child : owner->children) {
                REQUIRE(child->parent.lock().get() == owner);
                pending.push_back(child.get());
            }
        }
    }
    CHECK(clean_count > 15);
    CHECK(clean_count < 70);
}

} // namespace merge_tests
