#pragma once

#include "text_schemas.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace tool::merging {

/// Guesses which strings in untyped values are handles, and which of those own their objects.
///
/// It decides for each place: a field's name, with the keys and a `[]` for each array on the way
/// to the string. A place holds handles if all its strings in all texts are ids. It owns if some
/// object would have no owner without it.
class handle_guesser {
public:
    enum class role : std::uint8_t { text, weak, owning };

    handle_guesser(const three<const json_tape*>& tapes, const text_schemas& schemas);

    [[nodiscard]] role role_of(std::string_view place) const;

    /// Whether the text has an object with this id, perhaps inside an instance.
    [[nodiscard]] bool is_id(side which, std::string_view text) const;

    /// The place of an item of the container at `place`.
    static std::string place_inside(std::string_view place, const json_tape& tape,
                                    json_tape::node container, json_tape::node item);

private:
    struct place_facts {
        role guess = role::owning;
        std::size_t ids = 0;
        bool has_other_strings = false;
    };

    /// A string that names an object. Its place is null if its type says that it may own.
    struct edge {
        std::size_t target;
        const place_facts* place;
    };

    struct text_graph {
        /// For each id, its index in `edges`. The root value has the index 0.
        name_table indices;
        std::set<std::string_view> members;
        std::set<std::string_view> instances;
        std::vector<std::vector<edge>> edges{1};
    };

    void list_objects(side which, const json_tape& tape);
    void note_untyped(side which, const json_tape& tape, json_tape::node value, std::size_t holder,
                      const std::string& place);
    void note_typed(side which, const json_tape& tape, json_tape::node value, std::size_t holder);
    void decide();

    /// How many objects of all texts are owned, with the present guesses.
    [[nodiscard]] std::size_t count_owned() const;

    three<text_graph> graphs_;
    std::map<std::string, place_facts, std::less<>> places_;
};

} // namespace tool::merging
