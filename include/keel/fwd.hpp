#pragma once

// Declarations for headers that only name keel's types.

#include <keel/core/config.hpp>

namespace keel::inline KEEL_ABI {

class accessor;
class any_object;
class asset_cache;
class byte_buffer;
class byte_sink;
class byte_source;
class catalog;
class class_info;
class connection;
class cursor;
class document;
class error;
class file_path;
class history;
class load_context;
class pack;
class patch;
class queue;
class reader;
class receiver;
class snapshot;
class type_info;
class value;
class writer;

template <class Self, class... Bases>
class object;

template <class Self, class... Bases>
class facet;

template <class T>
class asset;

template <class T>
class link;

template <class T>
class prototype;

template <class T>
class ref;

template <class T>
class weak;

template <class T>
class shared_array;

template <class T>
class result;

template <class... Arguments>
class signal;

template <class T>
struct tag;

template <class... Entries>
struct registry;

} // namespace keel::inline KEEL_ABI
