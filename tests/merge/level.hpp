#pragma once

// A small level that two branches edit in C++, and the calls that merge their files.

#include "merge/files.hpp"
#include "support/results.hpp"

#include <keel/json.hpp>
#include <keel/keel.hpp>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace merge_tests {

using support::value_of;
using tool::merging::favour;
using tool::merging::merged_file;

struct Point {
    float x, y, z;
};

struct Sphere {
    float radius;
    float mass;
};

struct Stack {
    std::string item;
    int count;
    float weight;
};

struct Node : keel::object<Node> {
    int health = 0;
    Point position{};
    std::vector<keel::ref<Node>> children;
    keel::weak<Node> parent;
    keel::weak<Node> target;
    keel::ref<Node> held;
    std::vector<keel::ref<Node>> pockets;
    std::vector<int> tiles;
    std::vector<Stack> stacks;
    std::set<std::string> tags;
    std::map<std::string, int> stock;
    std::optional<Point> goal;
    std::variant<int, Sphere> shape;
    keel::shared_array<float> heights;
    std::shared_ptr<Sphere> ball;
    keel::signal<> clicked;

    void open(int, int) {}

    friend constexpr auto describe(keel::tag<Node>) {
        using keel::member;
        return keel::members(
            member<&Node::health>(), member<&Node::position>(), member<&Node::children>(),
            member<&Node::parent>(), member<&Node::target>(), member<&Node::held>(),
            member<&Node::pockets>(), member<&Node::tiles>(), member<&Node::stacks>(),
            member<&Node::tags>(), member<&Node::stock>(), member<&Node::goal>(),
            member<&Node::shape>(), member<&Node::heights>(), member<&Node::ball>(),
            member<&Node::clicked>(), member<&Node::open>());
    }
};

struct Lamp : keel::object<Lamp, Node> {
    float power = 1;

    friend constexpr auto describe(keel::tag<Lamp>) { return keel::member<&Lamp::power>(); }
};

inline const keel::catalog& types() {
    static const keel::catalog all{keel::registry<Node, Lamp>{}};
    return all;
}

inline bool is_text(std::string_view file) {
    return !file.starts_with('\x89');
}

/// A loaded level, whose objects are found by id.
struct level {
    keel::ref<Node> root;

    static level of(std::string_view file) {
        return {value_of(is_text(file) ? keel::from_json<keel::ref<Node>>(types(), file)
                                       : keel::from_bytes<keel::ref<Node>>(
                                             types(), std::as_bytes(std::span{file})))};
    }

    [[nodiscard]] std::string file(bool as_text = true) const {
        if (as_text) {
            return value_of(keel::to_json(types(), root));
        }
        const keel::byte_buffer bytes =
            value_of(keel::to_bytes(types(), root, {.ids = keel::ids::all}));
        return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    }

    [[nodiscard]] bool has(std::string_view id) const {
        return keel::find_object<Node>(types(), root, id).has_value();
    }

    [[nodiscard]] keel::ref<Node> get(std::string_view id) const {
        return value_of(keel::find_object<Node>(types(), root, id));
    }

    Node& operator[](std::string_view id) const { return *get(id); }

    template <class Class = Node>
    Node& add(std::string_view parent, std::string_view id) const {
        const keel::ref<Node> made = keel::make<Class>();
        keel::set_persistent_id(*made, id);
        made->parent = get(parent);
        return *get(parent)->children.emplace_back(made);
    }

    /// Takes an object out of its parent's children.
    keel::ref<Node> take(std::string_view id) const { // NOLINT(modernize-use-nodiscard)
        keel::ref<Node> taken = get(id);
        std::erase(taken->parent.lock()->children, taken);
        return taken;
    }

    void move(std::string_view id, std::string_view parent) const {
        const keel::ref<Node> owner = get(parent);
        owner->children.emplace_back(take(id))->parent = owner;
    }

    keel::connection wire(std::string_view from, std::string_view to,
                          int first = 0, // NOLINT(modernize-use-nodiscard)
                          int second = 0) const {
        return keel::wire<&Node::clicked, &Node::open>(*get(from), *get(to), first, second);
    }

    /// The ids of an object's children, as in `a b c`.
    [[nodiscard]] std::string children_of(std::string_view id) const {
        std::string all;
        for (const keel::ref<Node>& each : get(id)->children) {
            (all += all.empty() ? "" : " ") += keel::persistent_id(*each);
        }
        return all;
    }
};

using edit = std::function<void(const level&)>;

inline std::string edited(const std::string& file, const edit& change) {
    const level loaded = level::of(file);
    change(loaded);
    return loaded.file(is_text(file));
}

/// root has hall (lamp, door, button), cellar (barrel) and attic.
inline std::string house(const edit& more = {}) {
    const level made{keel::make<Node>()};
    keel::set_persistent_id(*made.root, "root");
    for (const char* const id : {"hall", "cellar", "attic"}) {
        made.add("root", id);
    }
    for (const char* const id : {"lamp", "door", "button"}) {
        made.add("hall", id);
    }
    made.add("cellar", "barrel");
    if (more) {
        more(made);
    }
    return made.file();
}

inline tool::merging::source source_of(const std::string& file, const char* name) {
    return {name, file, !file.empty() && is_text(file)};
}

/// Where merges look for prefabs.
inline std::vector<std::filesystem::path> prefab_folders;

inline keel::result<merged_file> try_merge(const std::string& base, const std::string& ours,
                                           const std::string& theirs,
                                           favour favoured = favour::neither) {
    return tool::merging::merge_files(
        {source_of(base, "base"), source_of(ours, "ours"), source_of(theirs, "theirs")},
        {.wants_text = is_text(ours), .favoured = favoured, .folders = prefab_folders});
}

/// Unlike a test of `empty`, a comparison with this shows the changes if it fails.
inline constexpr std::string_view no_changes;

inline std::string diff(const std::string& before, const std::string& after) {
    return value_of(tool::merging::diff_files(source_of(before, "a"), source_of(after, "b"), {}));
}

inline std::string joined(const std::vector<std::string>& lines) {
    std::string all;
    for (const std::string& each : lines) {
        all += each + '\n';
    }
    return all;
}

inline bool contains(std::string_view text, std::string_view part) {
    UNSCOPED_INFO("looking for " << part << " in:\n" << text.substr(0, 3000));
    return text.find(part) != std::string_view::npos;
}

/// The result of a merge without clashes. Swapping the sides must give the same graph.
inline std::string clean_merge(const std::string& base, const std::string& ours,
                               const std::string& theirs) {
    merged_file merged = value_of(try_merge(base, ours, theirs));
    REQUIRE(joined(merged.clashes).empty());
    const merged_file swapped = value_of(try_merge(base, theirs, ours));
    REQUIRE(swapped.clashes.empty());
    CHECK(diff(merged.bytes, swapped.bytes).empty());
    return std::move(merged.bytes);
}

/// A text with conflict markers, with one side of each conflict.
inline std::string side_of(std::string_view marked, favour wanted) {
    std::string text;
    favour now = favour::neither;
    while (!marked.empty()) {
        const std::string_view line = marked.substr(0, marked.find('\n') + 1);
        marked.remove_prefix(line.size());
        if (line.starts_with("<<<<<<<") || line.starts_with("=======")) {
            now = line[0] == '<' ? favour::ours : favour::theirs;
        } else if (line.starts_with(">>>>>>>")) {
            now = favour::neither;
        } else if (now == favour::neither || now == wanted) {
            text += line;
        }
    }
    return text;
}

/// What a merge with clashes reports, and the file with each side of them.
struct clash {
    std::string report;
    std::string ours;
    std::string theirs;
};

inline clash clashing_merge(const std::string& base, const std::string& ours,
                            const std::string& theirs) {
    const merged_file merged = value_of(try_merge(base, ours, theirs));
    REQUIRE(!merged.clashes.empty());
    CHECK(!value_of(try_merge(base, theirs, ours)).clashes.empty());
    clash made{joined(merged.clashes), merged.bytes, merged.with_theirs};
    if (is_text(ours)) {
        made.ours = side_of(merged.bytes, favour::ours);
        made.theirs = side_of(merged.bytes, favour::theirs);
    }
    CHECK(made.ours == value_of(try_merge(base, ours, theirs, favour::ours)).bytes);
    CHECK(made.theirs == value_of(try_merge(base, ours, theirs, favour::theirs)).bytes);
    return made;
}

inline level merge_edits(const std::string& base, const edit& ours, const edit& theirs) {
    return level::of(clean_merge(base, edited(base, ours), edited(base, theirs)));
}

/// Each side also makes an edit that does not clash, which both results must have.
inline clash clash_edits(const std::string& base, const edit& ours, const edit& theirs) {
    clash made = clashing_merge(
        base, edited(edited(base, ours), [](const level& own) { own.add("root", "our extra"); }),
        edited(edited(base, theirs), [](const level& own) { own.add("root", "their extra"); }));
    for (const std::string& each : {made.ours, made.theirs}) {
        CHECK(level::of(each).children_of("root").ends_with("our extra their extra"));
    }
    return made;
}

inline std::string replaced(std::string text, std::string_view old, std::string_view now) {
    REQUIRE(contains(text, old));
    return text.replace(text.find(old), old.size(), now);
}

} // namespace merge_tests
