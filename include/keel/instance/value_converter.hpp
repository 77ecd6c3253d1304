#pragma once

#include <keel/archive/options.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/instance/scalars.hpp>
#include <keel/instance/stub_graph.hpp>
#include <keel/patch/value_comparer.hpp>
#include <keel/patch/value_walker.hpp>

namespace keel::inline KEEL_ABI::detail {

/// A type in a prefab, with the program's type for it.
struct target_type {
    const saved_type& saved;
    /// Null if it is not known.
    const shape* form;

    /// That of one of its parts. For a variant, `choice` is the alternative.
    [[nodiscard]] KEEL_API target_type part(std::size_t index, std::size_t choice = 0) const;
};

/// Gives the value of an override the type that its place has in the prefab. The two differ for
/// scalars, for a value that was typed by hand, and after a class has changed.
class value_converter {
public:
    /// It refers to its arguments.
    value_converter(stub_graph& graph, const catalog& types, const load_options& options,
                    value_builder& out) noexcept
        : graph_(graph), types_(types), options_(options), out_(out) {}

    /// Appends the value, if that needs no class. A struct takes the fields that it lacks from the
    /// `present` value, which may be null. Unless it is done, the caller drops what it has
    /// appended.
    KEEL_API conversion_end convert(const target_type& wanted, const graph_value* present,
                                    const typed_value& given);

    /// Has the loader convert it. The result has no type if that too differs from the wanted one.
    KEEL_COLD KEEL_API result<typed_value> load_as(const target_type& wanted,
                                                   const typed_value& given);

    /// Why `convert` has refused a value.
    std::string refusal;

private:
    inline conversion_end convert_handle(type_code wanted, const typed_value& given);
    inline conversion_end convert_elements(const target_type& wanted, const typed_value& given);
    inline conversion_end convert_fields(const target_type& wanted, const graph_value* present,
                                         const typed_value& given);

    stub_graph& graph_;
    const catalog& types_;
    const load_options& options_;
    value_builder& out_;
    value_walker walker_;
    value_comparer comparer_{walker_};
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/value_converter.ipp>
#endif
