#pragma once

#include <keel/patch/kept_edit.hpp>

#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/patch/edit_planner.hpp>
#include <keel/patch/left_out_fields.hpp>

#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<void> kept_edit::plan(patch_loader& values, const change& fields) {
    result<patch_loader::keeping> keeping = values.keeping_of(fields.sides[new_side].index);
    if (!keeping) {
        return keeping.error();
    }
    is_planned_ = true;
    layout_ = std::move(keeping->layout);
    how_ = keeping->how;
    vector<const change*> by_index(how_ != nullptr ? how_->fields.size() : 0);
    for (const change& each : fields.parts) {
        if (takes(each) && each.is_whole) {
            by_index[each.sides[new_side].index] = &each;
        }
    }
    for (std::size_t index = 0; index < by_index.size(); ++index) {
        const saved_type& saved = *how_->fields[index].saved;
        const bool is_omissible = saved.code == type_code::omissible;
        if (how_->fields[index].action != plan::fate::kept) {
            continue;
        }
        if (by_index[index] == nullptr && !is_omissible) {
            return make_error(errc::unknown_name, {"the program has no field ", saved.name,
                                                   ", and the patch has no value to keep for it"});
        }
        std::string bytes(is_omissible ? 1 : 0, by_index[index] != nullptr ? '\1' : '\0');
        bytes += by_index[index] != nullptr ? by_index[index]->sides[new_side].value : "";
        if (result<void> read = values.read_kept(saved, bytes, values_.emplace_back()); !read) {
            return read;
        }
    }
    return {};
}

void kept_edit::exchange(any_object& target) {
    if (is_planned_ && (layout_.get() != nullptr || kept_of(target) != nullptr)) {
        kept_data& kept = keep_for(target);
        detail::swap_values(kept.layout, layout_);
        kept.values.swap(values_);
    }
}

void settle_kept_data(const vector<object_change>& changes, const patch_loader& values,
                      const kept_layouts& known) {
    layout_sharer layouts{known};
    for (const object_change& each : changes) {
        const any_object* const target = values.object_at(each.number);
        kept_data* const kept = target != nullptr ? kept_of(*target) : nullptr;
        if (kept == nullptr || kept->layout.get() == nullptr || each.fields.is_erasure()) {
            continue;
        }
        if (each.fields.is_insertion() || each.fields.is_marked) {
            layouts.share(kept->layout);
        }
        follow_left_out(each.fields, *kept);
    }
}

change split_record(const change& whole, const vector<const saved_type*>* const (&fields)[2],
                    value_walker& walker) {
    change made = split_change(whole, [&](std::size_t side) {
        return walker.split(*fields[side], whole.sides[side].value);
    });
    erase_if(made.parts, [&](change& each) {
        const std::size_t side = each.is_insertion() ? new_side : old_side;
        std::string& value = each.sides[side].value;
        if ((*fields[side])[each.sides[side].index]->code == type_code::omissible) {
            value.erase(0, 1);
        }
        return value.empty();
    });
    return made;
}

} // namespace keel::inline KEEL_ABI::detail
