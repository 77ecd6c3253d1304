#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/id_records.hpp>
#include <keel/value/held.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The place that a patch has come to, for errors and reports: `Door-3k7x2m9qa4bcd.keys[2]`.
class place_path {
public:
    /// Adds a step until it is destroyed. It refers to its argument.
    class step {
    public:
        step(place_path& path, std::string_view field) : step(path, {field, 0, nullptr}) {}
        step(place_path& path, std::size_t index) : step(path, {{}, index, nullptr}) {}
        step(place_path& path, const held& key) : step(path, {{}, 0, &key}) {}
        step(const step&) = delete;
        step& operator=(const step&) = delete;
        ~step() { path_.steps_.pop_back(); }

    private:
        friend place_path;

        struct entry {
            std::string_view field;
            std::size_t index;
            const held* key;
        };

        step(place_path& path, entry added) : path_(path) { path.steps_.push_back(added); }

        place_path& path_;
    };

    /// The id of the object that the steps start from. Null for the root.
    const id_record* object = nullptr;

    [[nodiscard]] KEEL_COLD KEEL_API std::string text() const;

    /// The error, with this place in front of its own path.
    [[nodiscard]] KEEL_COLD KEEL_API error locate(const error& cause) const;

private:
    vector<step::entry> steps_;
};

/// An id as a message shows it. Null stands for the root.
KEEL_API std::string name_for(const id_record* id);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/place_path.ipp>
#endif
