cmake_minimum_required(VERSION 3.21)
project(program C)

file(GLOB ZLIB_SOURCES zlib/*.c)
add_library(z STATIC ${ZLIB_SOURCES})
target_compile_definitions(z PUBLIC Z_HAVE_UNISTD_H)
target_include_directories(z PUBLIC zlib)

add_executable(program driver.c)
target_link_libraries(program z)
