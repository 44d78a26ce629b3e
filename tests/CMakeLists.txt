if(CHECK_FOUND)
    add_subdirectory(self)
endif()
