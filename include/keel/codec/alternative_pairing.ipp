#pragma once

#include <keel/codec/alternative_pairing.hpp>

#include <keel/codec/lookup.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The steps of `pair_alternatives`.
class alternative_pairer {
public:
    KEEL_COLD inline alternative_pairer(const saved_variant& saved, const shape& current);

    KEEL_COLD inline void pair_all();

private:
    using indices = vector<std::size_t>;

    /// How much the number types in a label may have changed. Each allows those before it.
    enum class change { width, sign, kind };

    KEEL_COLD inline void pair_by_label();

    /// The alternatives that a saved label may mean, when the file has that label `uses` times.
    /// `saved_labels` counts all the file's labels.
    [[nodiscard]] KEEL_COLD inline indices candidates_for(std::string_view label, std::size_t uses,
                                                          const name_table& saved_labels) const;

    /// Pairs those that are left, if they differ only in the types of their numbers or in the class
    /// of a handle. An integer becomes a real number, or a handle another, only at the same index.
    KEEL_COLD inline void pair_changed(change allowed);

    /// The label with the differences taken out that `allowed` ignores.
    KEEL_COLD inline static std::string loosened(std::string_view label, change allowed);

    /// Pairs each saved alternative that has a single candidate, which no other one wants.
    KEEL_COLD inline void pair_where_clear(const vector<indices>& candidates);

    inline void pair(std::size_t saved, std::size_t current);

    const saved_variant& variant_;
    slice<saved_variant::alternative> saved_;
    const shape& current_;
    /// For each of the program's alternatives.
    vector<std::string> labels_;
    vector<bool> is_taken_;
    /// For each saved one: whether some rule has found candidates for it.
    vector<bool> has_candidates_;
};

/// The label with each of its words replaced by what `change` gives for it.
KEEL_COLD inline std::string
replace_words(std::string_view label, function_ref<std::string_view(std::string_view)> change) {
    std::string changed;
    std::size_t start = 0;
    for (std::size_t end = 0; end <= label.size(); ++end) {
        if (end == label.size() ? start != end
                                : label[end] == '<' || label[end] == ',' || label[end] == '>') {
            changed += change(label.substr(start, end - start));
            changed += label.substr(end, 1);
            start = end + 1;
        }
    }
    return changed;
}

/// The present name of a struct or an enum inside the type that used to be called `name`, or empty.
KEEL_COLD inline std::string_view find_later_name(const shape& type, std::string_view name,
                                                  std::size_t depth) {
    constexpr std::size_t deepest = 8;
    std::string_view found = was_called(type, name) ? type.name : std::string_view{};
    for (std::size_t index = 0; found.empty() && depth < deepest && index < type.parts.size();
         ++index) {
        found = find_later_name(type.parts[index](), name, depth + 1);
    }
    return found;
}

void pair_alternatives(const saved_variant& saved, const shape& current) {
    alternative_pairer{saved, current}.pair_all();
}

bool was_called(const shape& type, std::string_view name) noexcept {
    for (const former_name& each : type.former_names) {
        if (each.name == name) {
            return true;
        }
    }
    return false;
}

std::string with_present_names(std::string_view label, const shape& variant,
                               class_renamer present_class_name) {
    return replace_words(label, [&](std::string_view word) {
        const std::string_view of_class = present_class_name(word);
        const std::string_view later =
            of_class.empty() ? find_later_name(variant, word, 0) : of_class;
        return later.empty() ? word : later;
    });
}

alternative_pairer::alternative_pairer(const saved_variant& saved, const shape& current)
    : variant_(saved), saved_(saved.alternatives), current_(current),
      is_taken_(current.parts.size()) {
    for (const label_source label : current.labels) {
        labels_.push_back(label());
    }
}

void alternative_pairer::pair_all() {
    pair_by_label();
    for (const change allowed : {change::width, change::sign, change::kind}) {
        pair_changed(allowed);
    }
}

void alternative_pairer::pair_by_label() {
    name_table saved_labels;
    for (const saved_variant::alternative& each : saved_) {
        ++saved_labels[each.name];
    }
    // For each saved alternative: those that differ from it, but could take all its data.
    vector<indices> with_room(saved_.size());
    for (std::size_t index = 0; index < saved_.size(); ++index) {
        const std::size_t uses = saved_labels.find(saved_[index].name)->second;
        const indices candidates = candidates_for(saved_[index].name, uses, saved_labels);
        has_candidates_.push_back(!candidates.empty());
        if (uses == 1 && candidates.size() == 1) {
            pair(index, candidates[0]);
            continue;
        }
        for (const std::size_t each : candidates) {
            const likeness found = variant_.likeness_to(index, current_.parts[each]());
            // Take the first that is free: keel 0.2.0 saved alternatives that differ only in order.
            if (found == likeness::same && !is_taken_[each] && saved_[index].partner == unpaired) {
                pair(index, each);
            } else if (found != likeness::none) {
                with_room[index].push_back(each);
            }
        }
    }
    pair_where_clear(with_room);
}

alternative_pairer::indices
alternative_pairer::candidates_for(std::string_view label, std::size_t uses,
                                   const name_table& saved_labels) const {
    const std::string updated = with_present_names(label, current_, variant_.present_class_name);
    indices all;
    indices renamed;
    indices merged;
    for (std::size_t index = 0; index < labels_.size(); ++index) {
        if (labels_[index] == label) {
            all.push_back(index);
        } else if (labels_[index] != updated && !was_called(current_.parts[index](), label)) {
            continue;
        } else if (saved_labels.contains(labels_[index])) {
            merged.push_back(index); // the file has its new label too
        } else {
            renamed.push_back(index);
            all.push_back(index);
        }
    }
    return std::move(renamed.size() >= uses ? renamed : (all.empty() ? merged : all));
}

void alternative_pairer::pair_changed(change allowed) {
    vector<indices> candidates(saved_.size());
    for (std::size_t index = 0; index < saved_.size(); ++index) {
        const saved_variant::alternative& was = saved_[index];
        if (was.partner != unpaired || has_candidates_[index] ||
            is_retired(was.name, variant_.owners)) {
            continue;
        }
        const std::string label = loosened(was.name, allowed);
        for (std::size_t each = 0; each < labels_.size(); ++each) {
            const shape& now = current_.parts[each]();
            // Any two handles will do, because the load checks the class of each object.
            const bool is_alike = loosened(labels_[each], allowed) == label ||
                                  (allowed == change::kind && is_handle(was.code) &&
                                   was.code == now.code && now.name.empty());
            if (is_alike && !is_taken_[each] && (allowed != change::kind || each == index)) {
                candidates[index].push_back(each);
            }
        }
        // If there are several, a looser rule could not choose among them either.
        has_candidates_[index] = !candidates[index].empty();
    }
    pair_where_clear(candidates);
}

std::string alternative_pairer::loosened(std::string_view label, change allowed) {
    return replace_words(label, [allowed](std::string_view word) -> std::string_view {
        for (auto code = static_cast<int>(type_code::i8); code <= static_cast<int>(type_code::f64);
             ++code) {
            if (word == name_of(static_cast<type_code>(code))) {
                // `u16` becomes `u` for any width, `i` for any sign, or `#` for any kind.
                const bool is_integer = allowed == change::sign && word[0] != 'f';
                return allowed == change::kind ? "#" : (is_integer ? "i" : word.substr(0, 1));
            }
        }
        return word == name_of(type_code::array) ? name_of(type_code::list) : word;
    });
}

void alternative_pairer::pair_where_clear(const vector<indices>& candidates) {
    indices claims(labels_.size());
    for (std::size_t index = 0; index < saved_.size(); ++index) {
        for (const std::size_t each : candidates[index]) {
            claims[each] += saved_[index].partner == unpaired ? 1U : 0U;
        }
    }
    for (std::size_t index = 0; index < saved_.size(); ++index) {
        const indices& own = candidates[index];
        if (saved_[index].partner == unpaired && own.size() == 1 && claims[own[0]] == 1 &&
            !is_taken_[own[0]]) {
            pair(index, own[0]);
        }
    }
}

void alternative_pairer::pair(std::size_t saved, std::size_t current) {
    saved_[saved].partner = current;
    is_taken_[current] = true;
}

} // namespace keel::inline KEEL_ABI::detail
