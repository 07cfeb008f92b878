"""What support staff, editors and developers do. The pages for it are in web/staff/."""
