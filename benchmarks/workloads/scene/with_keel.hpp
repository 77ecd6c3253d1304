#pragma once

#include "workloads/scene/source.hpp"

#include <keel/catalog.hpp>
#include <keel/object.hpp>
#include <keel/reflect.hpp>
#include <keel/stream.hpp>

#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace bench::scene {

template <class T>
T value_of(keel::result<T> outcome) {
    if (!outcome) {
        throw std::runtime_error{outcome.error().message()};
    }
    return std::move(*outcome);
}

struct absent {};

/// The scene's classes. With IsChanged, each has one more field.
template <bool IsChanged>
struct with_keel {
    using added = std::conditional_t<IsChanged, float, absent>;

    template <auto Added, auto... Members>
    static constexpr auto fields(std::string_view name) {
        if constexpr (IsChanged) {
            return keel::members(keel::named(name), keel::member<Added>(),
                                 keel::member<Members>()...);
        } else {
            return keel::members(keel::named(name), keel::member<Members>()...);
        }
    }

    struct material : keel::object<material> {
        [[no_unique_address]] added opacity{};
        std::string name;
        surface parameters{};

        friend constexpr auto describe(keel::tag<material>) {
            return fields<&material::opacity, &material::name, &material::parameters>("material");
        }
    };

    struct geometry : keel::object<geometry> {
        [[no_unique_address]] added radius{};
        std::vector<vertex> vertices;

        friend constexpr auto describe(keel::tag<geometry>) {
            return fields<&geometry::radius, &geometry::vertices>("geometry");
        }
    };

    struct node;

    struct spatial : keel::object<spatial> {
        [[no_unique_address]] added mass{};
        std::string name;
        transform local{};
        keel::weak<node> parent;

        friend constexpr auto describe(keel::tag<spatial>) {
            return fields<&spatial::mass, &spatial::name, &spatial::local, &spatial::parent>(
                "spatial");
        }
    };

    struct node : keel::object<node, spatial> {
        [[no_unique_address]] added extent{};
        std::vector<keel::ref<spatial>> children;

        friend constexpr auto describe(keel::tag<node>) {
            return fields<&node::extent, &node::children>("node");
        }
    };

    struct mesh : keel::object<mesh, spatial> {
        [[no_unique_address]] added bias{};
        keel::ref<material> look;
        keel::ref<geometry> shape;

        friend constexpr auto describe(keel::tag<mesh>) {
            return fields<&mesh::bias, &mesh::look, &mesh::shape>("mesh");
        }
    };

    struct light : keel::object<light, spatial> {
        [[no_unique_address]] added range{};
        colour tint{};

        friend constexpr auto describe(keel::tag<light>) {
            return fields<&light::range, &light::tint>("light");
        }
    };

    template <class T>
    using handle = keel::ref<T>;

    template <class T>
    static handle<T> make() {
        return keel::make<T>();
    }

    template <class T>
    static const T* as(const spatial* object) {
        return keel::cast<T>(object);
    }

    static const keel::catalog& types() {
        static const keel::catalog all{keel::registry<node, mesh, light, material, geometry>{}};
        return all;
    }

    static keel::byte_buffer save(const handle<node>& root) {
        return value_of(keel::to_bytes(types(), root));
    }

    static handle<node> load(std::span<const std::byte> file) {
        return value_of(keel::from_bytes<handle<node>>(types(), file));
    }
};

} // namespace bench::scene
