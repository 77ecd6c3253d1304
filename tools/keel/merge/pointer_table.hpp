#pragma once

#include "workspace.hpp"

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tool::merging {

/// An object and one of its fields.
using pointer_place = std::pair<object_id, std::string_view>;

/// One mention of an array of one element, which is how a `shared_ptr` is saved.
struct pointer {
    pointer_place place;
    /// How many pointers come before it in its field.
    std::size_t position;
    /// It lies in the object's record.
    std::string_view mark;
    /// The file's own number for the value.
    std::size_t target;
};

/// The pointers of one version, and the marks that they are to get.
class pointer_table final : private detail::value_visitor {
public:
    /// It refers to its arguments.
    pointer_table(workspace& work, const version& source);

    /// The one element that a target holds, as a list.
    [[nodiscard]] value contents_of(std::size_t target) const;

    /// The target that stands here where the base has `old`, whose field has `count` pointers.
    [[nodiscard]] std::optional<std::size_t> find_instead(const pointer& old,
                                                          std::size_t count) const;

    /// The version with the `new_marks`.
    [[nodiscard]] version rewrite() const;

    std::map<pointer_place, std::vector<pointer>> by_place;
    std::map<std::size_t, std::vector<pointer>> by_target;
    /// By target.
    std::map<std::size_t, std::string> new_marks;

private:
    bool meet_handle(const saved_type&, std::string_view) override { return true; }
    bool meet_array(const saved_type& type, std::string_view mark) override;

    workspace& work_;
    const version& source_;
    /// The target of the first pointer in a field that has this mark.
    std::map<std::pair<pointer_place, std::string_view>, std::size_t> by_mark_;
    pointer_place place_;
    std::vector<std::size_t>::const_iterator next_target_;
};

} // namespace tool::merging
