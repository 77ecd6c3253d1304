#pragma once

#include "workspace.hpp"

#include <map>
#include <string_view>

namespace tool::merging {

/// Takes handles and wires to some objects out of an object. A handle in a list goes, unless the
/// list has empty ones, whose positions may matter. So does an entry whose key has one. Any other
/// handle becomes empty.
class handle_stripper {
public:
    using test = function_ref<bool(object_id target, bool is_owning)>;

    /// With `drops_empty`, lists also lose their empty handles. That suits a comparison.
    handle_stripper(workspace& work, test is_unwanted, bool drops_empty = false) noexcept
        : work_(work), is_unwanted_(is_unwanted), drops_empty_(drops_empty) {}

    object strip(const object& whole);

private:
    value strip(const value& whole);
    void write(binary_writer& out, const saved_type& type, std::string_view bytes);
    void write_handles(binary_writer& out, const saved_type& type, std::string_view bytes);
    void write_array(binary_writer& out, std::string_view mark);
    bool has_unwanted(const saved_type& type, std::string_view bytes);

    workspace& work_;
    test is_unwanted_;
    bool drops_empty_;
    /// The new marks of shared arrays, by their old ones.
    std::map<std::string_view, std::string_view> arrays_;
};

} // namespace tool::merging
