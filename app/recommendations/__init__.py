"""What staff can do now for a running case, and what each option gains over usual practice."""
