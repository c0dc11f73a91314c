package org.dandori.dashboard;

/** Compares names as people do, so that {@code t-9} comes before {@code t-10}. */
final class NaturalOrder {
    private NaturalOrder() {}

    static int compare(String one, String other) {
        int shorter = Math.min(one.length(), other.length());
        int at = 0;
        while (at < shorter && one.charAt(at) == other.charAt(at)) {
            at++;
        }
        int digits = digitsFrom(one, at);
        int otherDigits = digitsFrom(other, at);
        boolean inNumber = (digits > 0 && otherDigits > 0) || (at > 0 && digitsFrom(one, at - 1) > 0);
        return inNumber && digits != otherDigits ? digits - otherDigits : one.compareTo(other);
    }

    private static int digitsFrom(String text, int from) {
        int end = from;
        while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
            end++;
        }
        return end - from;
    }
}
