#pragma once

#include <keel/inspect/accessor.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/text.hpp>
#include <keel/core/vector.hpp>
#include <keel/inspect/access_services.hpp>
#include <keel/inspect/path_steps.hpp>
#include <keel/inspect/path_walker.hpp>

#include <cstdint>
#include <string>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

/// What the copies of an accessor share. Of the class it keeps for good only a name and an id, so
/// the plugin that has the class may be unloaded.
class accessor_state : public accessor_base {
public:
    accessor_state(const catalog& types, const class_info& info, std::string_view path,
                   const access_options* options)
        : types_(types), class_name_(info.name()), class_id_(info.type().id()), info_(&info),
          path_(path), options_(options != nullptr ? *options : access_options{}),
          has_options_(options != nullptr) {
        revision = &names_of(types).revision;
        found_at.store(*revision, std::memory_order_relaxed);
    }

    static accessor_state& of(accessor_base& base) noexcept {
        return static_cast<accessor_state&>(base);
    }

    void retain() noexcept { owners_.fetch_add(1, std::memory_order_relaxed); }

    KEEL_NOINLINE void release() noexcept {
        if (owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
            delete this;
        }
    }

    /// Splits the path, and checks the fields that are the same in every object.
    inline result<void> parse(const class_info& info);

    /// Calls `use()` with the options of the call in force, or else those of the accessor.
    template <class Use>
    auto with_options(const access_options* options, Use use) const {
        if (options == nullptr && !has_options_) [[likely]] {
            return use();
        }
        const access_services services{options != nullptr ? *options : options_};
        return use();
    }

    // These two take what `accessor::known_in` gave.

    result<value> get(any_object& root, const found_name* whole) {
        return whole != nullptr ? get_known(*types_, root, path_, *whole) : walk_and_get(root);
    }

    result<void> set(any_object& root, const found_name* whole, const value& given) {
        return whole != nullptr ? set_known(*types_, root, path_, *whole, keel_view(given))
                                : walk_and_set(root, given);
    }

    /// Replaces a value that was got by its conversion.
    KEEL_NOINLINE void convert(result<value>& found, const shape& wanted) const {
        result<value> made = detail::convert(keel_view(*found), wanted);
        if (made) {
            *found = std::move(*made);
        } else {
            found = located(made.error());
        }
    }

    /// The error with the class and the first `length` characters of the path as its place.
    [[nodiscard]] KEEL_COLD error located(error failure,
                                          std::size_t length = std::string_view::npos) const {
        failure.set_path(
            concatenate({class_name_, ".", trimmed(std::string_view{path_}.substr(0, length))}));
        return failure;
    }

private:
    /// The class, or null if the catalog does not have it at present.
    const class_info* current_class() noexcept {
        if (found_at.load(std::memory_order_acquire) != *revision) [[unlikely]] {
            // Several threads may do this at once. They store the same things.
            const class_info* const info = types_->find(class_name_);
            info_.store(info != nullptr && info->type().id() == class_id_ ? info : nullptr,
                        std::memory_order_relaxed);
            if (info_.load(std::memory_order_relaxed) == nullptr) {
                return nullptr;
            }
            known.store(nullptr, std::memory_order_relaxed);
            found_at.store(*revision, std::memory_order_release);
        }
        return info_.load(std::memory_order_relaxed);
    }

    /// The class at which a walk from `root` starts, or null if there must be no walk. It also asks
    /// the catalog for the whole path, which that learns from the first walk: C++ gives a member's
    /// offset only when there is an object.
    const class_info* start_of_walk(const any_object& root) {
        const class_info* const info = current_class();
        if (info == nullptr || !type_of(root).is_a(info->type())) [[unlikely]] {
            return nullptr;
        }
        const found_name* const whole =
            has_only_members_ ? names_of(*types_).fields.find(&keel_identity(info->type()), path_)
                              : nullptr;
        if (whole != nullptr) {
            known.store(whole, std::memory_order_release);
        }
        return info;
    }

    KEEL_NOINLINE result<value> walk_and_get(any_object& root) {
        const class_info* const info = start_of_walk(root);
        if (info == nullptr) {
            return refusal(root);
        }
        return path_walker{*types_, root, info->type()}.get(path_steps{path_, steps_.data()});
    }

    KEEL_NOINLINE result<void> walk_and_set(any_object& root, const value& given) {
        const class_info* const info = start_of_walk(root);
        if (info == nullptr) {
            return refusal(root);
        }
        return path_walker{*types_, root, info->type()}.set(path_steps{path_, steps_.data()},
                                                            given);
    }

    [[nodiscard]] KEEL_COLD error refusal(const any_object& root) {
        return located(
            current_class() == nullptr
                ? make_error(
                      errc::unregistered_class,
                      {"the class ", class_name_,
                       " has left the catalog; join its catalog again, or drop this accessor"})
                : make_error(errc::wrong_type, {"this accessor is for a ", class_name_, ", and a ",
                                                type_of(root).name(), " is not one"}));
    }

    /// Atomic in every build, like the count of the catalog's state.
    std::atomic<std::size_t> owners_{1};
    shared_catalog types_;
    std::string class_name_;
    std::uint64_t class_id_;
    /// It is valid while `known` is.
    std::atomic<const class_info*> info_;
    std::string path_;
    vector<path_step> steps_;
    /// The text of each step, as a map of strings needs it.
    vector<std::string> texts_;
    access_options options_;
    bool has_options_;
    bool has_only_members_ = false;
};

result<void> accessor_state::parse(const class_info& info) {
    for (path_steps steps{path_}; !steps.at_end();) {
        const path_step* const step = steps.next();
        if (step == nullptr) {
            return steps.failure();
        }
        steps_.push_back(*step);
    }
    texts_.reserve(steps_.size());
    for (path_step& step : steps_) {
        step.kept = &texts_.push_back(step.unescaped());
    }
    const field_shape* field = nullptr;
    bool has_property = false;
    for (const path_step& step : steps_) {
        if (field != nullptr &&
            (step.is_subscript || is_wrapper(field->type()) || is_handle(field->type().code))) {
            return {};
        }
        has_property = has_property || (field != nullptr && field->is_property());
        const result<const field_shape*> found =
            field == nullptr ? find_field(info, step.text) : find_field(field->type(), step.text);
        if (!found) {
            return located(found.error(), step.end);
        }
        field = *found;
    }
    has_only_members_ = !has_property;
    return {};
}

} // namespace detail

result<accessor> accessor::find_in(const catalog& types, const type_info& type,
                                   std::string_view path, const access_options* options) {
    const class_info* const info = types.find(type);
    if (info == nullptr) {
        return detail::not_in_catalog(type.qualified_name());
    }
    accessor made{*new detail::accessor_state{types, *info, path, options}};
    if (const result<void> parsed = detail::accessor_state::of(*made.state_).parse(*info);
        !parsed) {
        return parsed.error();
    }
    return made;
}

accessor::accessor(const accessor& other) noexcept : state_(other.state_) {
    detail::accessor_state::of(*state_).retain();
}

// NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies first
accessor& accessor::operator=(const accessor& other) noexcept {
    accessor copy{other};
    detail::swap_values(state_, copy.state_);
    return *this;
}

accessor::~accessor() {
    detail::accessor_state::of(*state_).release();
}

result<value> accessor::get_value(any_object& source, const detail::found_name* known,
                                  const detail::shape* wanted,
                                  const access_options* options) const {
    detail::accessor_state& state = detail::accessor_state::of(*state_);
    return state.with_options(options, [&] {
        result<value> found = state.get(source, known);
        if (found && wanted != nullptr &&
            !detail::is_same_type(*keel_held(*found).type(), *wanted)) {
            state.convert(found, *wanted);
        }
        return found;
    });
}

result<void> accessor::set_value(any_object& target, const detail::found_name* known,
                                 const value& given, const access_options* options) const {
    detail::accessor_state& state = detail::accessor_state::of(*state_);
    return state.with_options(options, [&] { return state.set(target, known, given); });
}

} // namespace keel::inline KEEL_ABI
