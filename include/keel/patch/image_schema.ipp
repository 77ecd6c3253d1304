#pragma once

#include <keel/patch/image_schema.hpp>

#include <keel/archive/options.hpp>
#include <keel/archive/plan_cache.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/schema_reader.hpp>
#include <keel/patch/byte_text.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Keeps a schema in the `plan_cache`.
struct image_schema::cached final : cached_plans {
    explicit cached(image_schema_ptr parsed) noexcept
        : cached_plans(catalog{}), kept(static_cast<image_schema_ptr&&>(parsed)) {}

    image_schema_ptr kept;
};

result<image_schema_ptr> image_schema::find(std::string_view tables) {
    plan_lease lease{{nullptr, plan_kind::image_schema}, tables.size()};
    const auto has_tables = [&](const cached& each) { return each.kept.get()->tables == tables; };
    if (const cached* const known = lease.find<cached>({}, has_tables)) [[likely]] {
        return known->kept;
    }
    image_schema_ptr made = make_counted<image_schema>();
    made.get()->tables = tables;
    binary_reader in{input_of(made.get()->tables)};
    in.budget = budget_for({}, tables.size());
    const std::uint64_t allowed = in.budget.memory;
    if (!made.get()->parse(in)) {
        return in.failure();
    }
    lease.add(new cached{made});
    lease.end(sizeof(image_schema) + tables.size() + allowed - in.budget.memory);
    return made;
}

bool image_schema::parse(binary_reader& in) {
    if (!read_schema_tables(in, *types.get(), root_type)) {
        return false;
    }
    lineages_.resize(types.get()->definitions.size());
    for (std::size_t index = 0; index < size(); ++index) {
        has_instances = has_instances || has_state_fields(definition(index));
        if (definition(index).code == type_code::object &&
            !lineages_[index].gather(in, definition(index))) {
            return false;
        }
    }
    return true;
}

void image_schema::destroy() noexcept {
    delete this;
}

} // namespace keel::inline KEEL_ABI::detail
